// Compiles HPKE once for each CPU target.
#include "schemes/hpke/hpke.hpp"
