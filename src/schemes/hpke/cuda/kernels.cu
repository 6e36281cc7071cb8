// Compiles HPKE for the GPU.
#include "schemes/hpke/hpke.hpp"
