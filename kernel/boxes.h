// Arithmetic on a few boxes, for which NumPy's calls would cost far more than the sums.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "arguments.h"

namespace boxes {

struct Box {
  double left, top, width, height;
  double right() const { return left + width; }
  double bottom() const { return top + height; }
  double area() const { return width * height; }
};
using Size = std::array<double, 2>;

static const Box* rows(const Array<double>& boxes) {
  require(boxes.ndim() == 2 && boxes.shape(1) == 4, "boxes must be (N, 4)");
  return reinterpret_cast<const Box*>(boxes.data());
}

static double intersection(const Box& a, const Box& b) {
  const double width = std::min(a.right(), b.right()) - std::max(a.left, b.left);
  const double height = std::min(a.bottom(), b.bottom()) - std::max(a.top, b.top);
  return width > 0 && height > 0 ? width * height : 0;
}

static double iou(const Box& a, const Box& b) {
  const double shared = intersection(a, b);
  return shared ? shared / std::max(a.area() + b.area() - shared, 1e-9) : 0;
}

template <double (*Measure)(const Box&, const Box&)>
static Array<double> each_pair(Array<double> first, Array<double> second) {
  const Box *a = rows(first), *b = rows(second);
  Array<double> result({first.shape(0), second.shape(0)});
  double* out = result.mutable_data();
  for (py::ssize_t i = 0; i < first.shape(0); i++)
    for (py::ssize_t j = 0; j < second.shape(0); j++) *out++ = Measure(a[i], b[j]);
  return result;
}

static Array<double> clip(Array<double> boxes, Size size) {
  const Box* box = rows(boxes);
  Array<double> result({boxes.shape(0), py::ssize_t(4)});
  Box* out = reinterpret_cast<Box*>(result.mutable_data());
  auto inside = [&](double at, int axis) { return std::min(std::max(at, 0.), size[axis]); };
  for (py::ssize_t i = 0; i < boxes.shape(0); i++) {
    const double left = inside(box[i].left, 0), top = inside(box[i].top, 1);
    out[i] = {left, top, inside(box[i].right(), 0) - left, inside(box[i].bottom(), 1) - top};
  }
  return result;
}

static Array<bool> near_border(Array<double> boxes, Size size, Size margins) {
  const Box* box = rows(boxes);
  Array<bool> result({boxes.shape(0), py::ssize_t(4)});
  bool* out = result.mutable_data();
  for (py::ssize_t i = 0; i < boxes.shape(0); i++) {
    const double x = 1 + margins[0] * box[i].height, y = 1 + margins[1] * box[i].height;
    for (bool is_near : {box[i].left < x, box[i].top < y, box[i].right() > size[0] - x, box[i].bottom() > size[1] - y})
      *out++ = is_near;
  }
  return result;
}

static py::tuple group(Array<double> boxes, Array<double> weights, double merge_iou, double suppress_iou, size_t most) {
  const Box* box = rows(boxes);
  require(weights.size() == boxes.shape(0), "each box needs one weight");
  const double* weight = weights.data();
  std::vector<int64_t> left(weights.size()), leaders;
  std::vector<double> means;
  std::iota(left.begin(), left.end(), 0);
  std::stable_sort(left.begin(), left.end(), [&](auto a, auto b) { return weight[a] > weight[b]; });
  while (!left.empty() && leaders.size() < most) {
    const int64_t leader = left[0];
    double sum[4] = {}, total = 0;
    size_t kept = 0;
    for (int64_t i : left) {
      const double overlap = i == leader ? 2 : iou(box[leader], box[i]);
      if (overlap > merge_iou) {
        for (int k = 0; k < 4; k++) sum[k] += weight[i] * boxes.data()[4 * i + k];
        total += weight[i];
      }
      if (overlap <= suppress_iou) left[kept++] = i;
    }
    left.resize(kept);
    leaders.push_back(leader);
    for (double side : sum) means.push_back(side / total);
  }
  const py::ssize_t count = leaders.size();
  return py::make_tuple(Array<int64_t>(count, leaders.data()), Array<double>({count, py::ssize_t(4)}, means.data()));
}

static void define(py::module_& module) {
  module.def("intersection", each_pair<intersection>);
  module.def("iou", each_pair<iou>);
  module.def("clip", clip);
  module.def("near_border", near_border);
  module.def("group", group);
}

}  // namespace boxes
