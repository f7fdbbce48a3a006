// Where people are from the camera, and what it sees of them.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "arguments.h"

namespace sight {

static py::tuple lines(Array<double> positions, Array<double> camera, Array<double> axes, double least_range) {
  Shape shape = shape_of(positions);
  require(!shape.empty() && shape.back() == 3 && camera.size() == 3 && axes.size() == 9, "space has three axes");
  Array<double> away(shape), across(shape);
  shape.pop_back();
  Array<double> bearing(shape), range(shape), rise(shape);
  const double *right = axes.data(), *ahead = right + 3, *up = ahead + 3;
  for (py::ssize_t at = 0; at < range.size(); at++) {
    double offset[3];
    for (int i = 0; i < 3; i++) offset[i] = positions.data()[3 * at + i] - camera.data()[i];
    const auto along = [&](const double* axis) { return std::inner_product(axis, axis + 3, offset, 0.); };
    const double angle = bearing.mutable_data()[at] = std::atan2(along(right), along(ahead));
    range.mutable_data()[at] = std::max(std::hypot(along(right), along(ahead)), least_range);
    rise.mutable_data()[at] = along(up);
    for (int i = 0; i < 3; i++) {
      away.mutable_data()[3 * at + i] = std::sin(angle) * right[i] + std::cos(angle) * ahead[i];
      across.mutable_data()[3 * at + i] = std::cos(angle) * right[i] - std::sin(angle) * ahead[i];
    }
  }
  return py::make_tuple(bearing, range, rise, away, across);
}

static py::tuple cells(Array<double> boxes, Array<double> others, std::array<int, 2> grid, std::array<double, 2> size,
                       double half_width) {
  require(boxes.ndim() == 2 && boxes.shape(1) == 4 && others.ndim() == 2 && others.shape(1) == 4, "boxes must be (N, 4)");
  require(is_side(grid[0]) && is_side(grid[1]), "the grid is empty or huge");
  const auto [rows, columns] = grid;
  const Shape shape{boxes.shape(0), rows, columns};
  Array<bool> free(shape), inside(shape);
  std::fill_n(free.mutable_data(), free.size(), true);
  for (py::ssize_t n = 0; n < boxes.shape(0); n++) {
    const double *box = boxes.data(n), cell = box[3] / rows;
    const double left = box[0] + (box[2] - cell * (columns - 1)) / 2, top = box[1] + cell / 2;
    bool *is_free = free.mutable_data(n), *is_inside = inside.mutable_data(n);
    for (int row = 0; row < rows; row++)
      for (int column = 0; column < columns; column++) {
        const double x = left + column * cell, y = top + row * cell;
        *is_inside++ = 0 < x && x < size[0] && 0 < y && y < size[1];
      }
    for (py::ssize_t k = 0; k < others.shape(0); k++) {
      const double* other = others.data(k);
      if (!(other[1] + other[3] > box[1] + box[3])) continue;
      for (int column = 0; column < columns; column++)
        if (std::abs(left + column * cell - other[0] - other[2] / 2) < half_width * other[3])
          for (int row = 0; row < rows; row++) is_free[row * columns + column] &= top + row * cell <= other[1];
    }
  }
  return py::make_tuple(free, inside);
}

static void define(py::module_& module) {
  module.def("lines_of_sight", lines);
  module.def("cells_in_view", cells);
}

}  // namespace sight
