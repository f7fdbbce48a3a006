// Arithmetic on a few small distributions, for which NumPy's calls cost far more than the sums.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "arguments.h"

namespace gaussians {

static py::tuple mixtures(Array<double> means, Array<double> covariances, Array<double> weights) {
  require(means.ndim() == 3 && weights.ndim() == 3 && covariances.size() == means.size() * means.shape(2) &&
              weights.shape(0) == means.shape(0) && weights.shape(2) == means.shape(1),
          "each mode needs a mean, a covariance, and a weight in each mixture");
  const py::ssize_t count = means.shape(0), modes = means.shape(1), size = means.shape(2), each = weights.shape(1);
  Array<double> mixed_means = zeros({count, each, size}), mixed_covariances = zeros({count, each, size, size});
  for (py::ssize_t at = 0; at < count * each; at++) {
    const double *weight = weights.data() + at * modes, *own = means.data() + at / each * modes * size;
    const double* covariance = covariances.data() + at / each * modes * size * size;
    double *mean = mixed_means.mutable_data() + at * size, *mixed = mixed_covariances.mutable_data() + at * size * size;
    for (int m = 0; m < modes; m++)
      for (int i = 0; i < size; i++) mean[i] += weight[m] * own[m * size + i];
    for (int m = 0; m < modes; m++, own += size)
      for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
          mixed[i * size + j] += weight[m] * (*covariance++ + (own[i] - mean[i]) * (own[j] - mean[j]));
  }
  return py::make_tuple(mixed_means, mixed_covariances);
}

// Gauss-Jordan elimination in place. A covariance needs no pivoting. Gives the log of the determinant.
static double invert(double* matrix, int size) {
  double determinant = 1;
  for (int k = 0; k < size; k++) {
    double *row = matrix + k * size, pivot = std::exchange(row[k], 1);
    determinant *= pivot;
    for (int j = 0; j < size; j++) row[j] /= pivot;
    for (double* other = matrix; other < matrix + size * size; other += size)
      if (other != row) {
        const double factor = std::exchange(other[k], 0);
        for (int j = 0; j < size; j++) other[j] -= factor * row[j];
      }
  }
  return std::log(std::abs(determinant));
}

static py::tuple fit(Array<double> innovations, Array<double> covariances) {
  Shape shape = shape_of(innovations);
  require(!shape.empty() && covariances.size() == innovations.size() * shape.back(), "each needs a covariance");
  const int size = shape.back();
  shape.pop_back();
  Array<double> chi2 = zeros(shape), log_determinants(shape), informations(shape_of(covariances), covariances.data());
  for (py::ssize_t at = 0; at < chi2.size(); at++) {
    double* information = informations.mutable_data() + at * size * size;
    const double* innovation = innovations.data() + at * size;
    log_determinants.mutable_data()[at] = invert(information, size);
    for (int i = 0; i < size; i++)
      chi2.mutable_data()[at] += innovation[i] * std::inner_product(innovation, innovation + size, information + i * size, 0.);
  }
  return py::make_tuple(chi2, log_determinants, informations);
}

static Array<double> percentiles(Array<float> densities, std::vector<double> shares) {
  require(densities.ndim() == 2 && densities.shape(1) > 0, "the densities must be (N, cells)");
  Array<double> found({py::ssize_t(shares.size()), densities.shape(0)});
  std::vector<double> sums(densities.shape(1) + 1);
  for (py::ssize_t row = 0; row < densities.shape(0); row++) {
    for (size_t i = 1; i < sums.size(); i++) sums[i] = sums[i - 1] + densities.data(row)[i - 1] + 1e-300;
    for (size_t k = 0; k < shares.size(); k++) {
      const double wanted = shares[k] * sums.back();
      const auto above = std::lower_bound(sums.begin() + 1, sums.end() - 1, wanted);
      found.mutable_at(k, row) = above - sums.begin() - (*above - wanted) / (*above - above[-1]);
    }
  }
  return found;
}

static void define(py::module_& module) {
  module.def("mixtures", mixtures);
  module.def("gaussian_fit", fit);
  module.def("percentiles", percentiles);
}

}  // namespace gaussians
