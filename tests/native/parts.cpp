// The same program for the CPU targets and the emulator.
#include "parts.cu"  // NOLINT(bugprone-suspicious-include)
