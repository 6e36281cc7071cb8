#include "schemes/bcns/program.hpp"

const ringmill::RINGMILL_TARGET::lines::Backend ringmill::RINGMILL_TARGET::kBcns =
    lines::kBackend<bcnses::run>;
