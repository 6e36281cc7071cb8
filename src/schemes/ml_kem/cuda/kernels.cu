#include "schemes/ml_kem/program.hpp"

const ringmill::RINGMILL_TARGET::lines::Backend ringmill::RINGMILL_TARGET::kMlKem =
    lines::kBackend<ml_kems::run>;
