// What all kernels take their arguments with.
#pragma once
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

using Shape = std::vector<py::ssize_t>;
static inline Shape shape_of(const py::array& array) { return Shape(array.shape(), array.shape() + array.ndim()); }

template <class T = double>
static Array<T> zeros(const Shape& shape) {
  Array<T> array(shape);
  std::fill_n(array.mutable_data(), array.size(), T());
  return array;
}
