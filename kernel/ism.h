// The hot loops of the Implicit Shape Model.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <tuple>
#include <vector>

#include "arguments.h"

namespace ism {

constexpr float PeakTolerance = 0.85f;  // a Laplacian this near its peak in scale counts as the peak

#include "ism_features.h"
#include "ism_voting.h"

static void define(py::module_& module) {
  module.def("hessian_laplace", hessian_laplace);
  module.def("shape_contexts", shape_contexts);
  module.def("best_matches", best_matches);
  module.def("paint", paint);
  py::class_<Matched>(module, "Matched").def(py::init<Array<float>, Array<int32_t>, Array<float>, Array<float>>());
  py::class_<Voter>(module, "Voter")
      .def(py::init<Array<int32_t>, Array<float>, Array<float>>())
      .def("accumulate", &Voter::accumulate)
      .def("climb", &Voter::climb);
}

}  // namespace ism
