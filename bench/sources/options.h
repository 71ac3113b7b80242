/* The keys of a config's `source`. */
#ifndef BENCH_SOURCES_OPTIONS_H
#define BENCH_SOURCES_OPTIONS_H

#include "config/bind.h"

typedef enum {
    TIME_UNIT_UNSTATED,
    TIME_UNIT_NS,
    TIME_UNIT_US,
    TIME_UNIT_MS,
    TIME_UNIT_S,
    TIME_UNIT_M,
    TIME_UNIT_H,
    TIME_UNIT_D,
    TIME_UNIT_SPREADSHEET
} time_unit;

typedef enum {
    DELIMITER_AUTO,
    DELIMITER_COMMA,
    DELIMITER_SEMICOLON,
    DELIMITER_TAB,
    DELIMITER_PIPE,
    DELIMITER_SPACE
} delimiter_choice;

typedef enum {
    HEADER_AUTO,
    HEADER_TRUE,
    HEADER_FALSE
} header_choice;

typedef enum {
    DECIMAL_AUTO,
    DECIMAL_POINT,
    DECIMAL_COMMA
} decimal_mark;

typedef enum {
    DATE_ORDER_AUTO,
    DATE_ORDER_DMY,
    DATE_ORDER_MDY,
    DATE_ORDER_YMD
} date_order;

/* Nodes and texts that are not given are NULL. */
typedef struct {
    const config_node *file, *generate, *stand_in, *dataset;
    const config_node *format;
    const config_node *time, *value, *key, *weight, *features, *label;
    const config_node *where;
    time_unit time_unit;
    delimiter_choice delimiter;
    header_choice header;
    decimal_mark decimal;
    date_order date_order;
    bool skip_malformed;
} source_options;

extern const weir_descriptor source_descriptor;

#endif
