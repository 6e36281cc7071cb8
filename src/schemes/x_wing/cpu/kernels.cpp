// Compiles X-Wing's program once for each CPU target.
#include "schemes/x_wing/program.hpp"

const ringmill::staged::Backend ringmill::RINGMILL_TARGET::kXWing = staged::kBackend<x_wing::run>;
