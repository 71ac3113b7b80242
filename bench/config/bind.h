/* From nodes to options structs, checked against descriptors. */
#ifndef BENCH_CONFIG_BIND_H
#define BENCH_CONFIG_BIND_H

#include "config/node.h"
#include "internal/descriptor.h"

/* Reads `node` as `param` into `member` itself; param->offset is not used. */
bool config_read(const config_node *node, const weir_param *param, void *member, failure *why);

/* Fills `options` with the defaults and then from `map`, which may be NULL. Unknown, missing and
 * out-of-range keys fail. Texts and nodes point into the tree. */
bool config_bind(const config_node *map, const weir_descriptor *descriptor, void *options,
                 failure *why);

/* The same for a map whose keys belong to several descriptors. Messages name the first. */
typedef struct {
    const weir_descriptor *descriptor;
    void *options;
} config_section;

bool config_bind_sections(const config_node *map, const config_section *sections, size_t count,
                          failure *why);

/* The entry of `registry` that a scalar names. */
const weir_descriptor *config_choose(const config_node *name, const weir_registry *registry,
                                     failure *why);

/* NAME, or {type: NAME, label: ..., PARAMETER: ...}. */
typedef struct {
    const weir_descriptor *descriptor;
    void *options;
    const char *label;
    const config_node *node;
} component;

bool config_component(arena *memory, const config_node *node, const weir_registry *registry,
                      component *found, failure *why);

typedef struct {
    component *items;
    size_t count;
} component_list;

/* One or a list of them, with distinct labels. A NULL node stands for the YAML in `fallback`. */
bool config_components(arena *memory, const config_node *node, const char *fallback,
                       const weir_registry *registry, component_list *found, failure *why);

#endif
