/* As much of an NVIDIA driver for CUDA 11.2 as a later runtime looks at. */
int cuInit(unsigned flags) { return (int)flags; }

int cuDriverGetVersion(int* version) {
  *version = 11020;
  return 0;
}
