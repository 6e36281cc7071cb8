// Arrays in and out by DLPack, as plain numbers for the Python layer to interpret.
#pragma once

#include <nanobind/nanobind.h>

void bind_dlpack(nanobind::module_& module);
