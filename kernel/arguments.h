// What all kernels take their arguments with.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

constexpr int MostSide = 1 << 15;  // of a picture or a grid

static void require(bool holds, const char* otherwise) {
  if (!holds) throw py::value_error(otherwise);
}

static inline bool is_side(py::ssize_t length) { return 0 < length && length <= MostSide; }
