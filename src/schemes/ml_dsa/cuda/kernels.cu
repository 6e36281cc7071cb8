#include "schemes/ml_dsa/program.hpp"

const ringmill::RINGMILL_TARGET::lines::Backend ringmill::RINGMILL_TARGET::kMlDsa =
    lines::kBackend<ml_dsas::run>;
