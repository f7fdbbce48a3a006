// pedbayes_ros._kernels. All kernels are one unit, since most of the time to compile a unit goes into pybind11.
#include "boxes.h"
#include "colour.h"
#include "conv.h"
#include "gaussians.h"
#include "hog.h"
#include "ism.h"
#include "sight.h"

PYBIND11_MODULE(_kernels, module) {
  boxes::define(module);
  colour::define(module);
  conv::define(module);
  gaussians::define(module);
  hog::define(module);
  ism::define(module);
  sight::define(module);
}
