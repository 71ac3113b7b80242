#include "cli/command.h"

#define COMMAND(name) extern const command name##_command;
#include "cli/table.def"
#undef COMMAND

static const weir_descriptor *const commands[] = {
#define COMMAND(name) &name##_command.descriptor,
#include "cli/table.def"
    NULL,
};

const weir_registry command_registry = {"command", "the commands of weir", commands};
