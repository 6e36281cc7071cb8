#include "schemes/newhope/program.hpp"

const ringmill::RINGMILL_TARGET::lines::Backend ringmill::RINGMILL_TARGET::kNewHope =
    lines::kBackend<newhopes::run>;
