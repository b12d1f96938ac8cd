// Boost.Compute's side of the benchmark. See rival.ts for what it reads and writes.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute.hpp>
#include <chrono>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>

namespace compute = boost::compute;
using compute::lambda::_1;
using compute::lambda::_2;
using Clock = std::chrono::steady_clock;

template <class T> compute::vector<T> load(const std::string& file, size_t n, compute::command_queue& queue) {
  std::vector<T> host(n);
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(host.data()), n * sizeof(T));
  return compute::vector<T>(host.begin(), host.end(), queue);
}

int main() {
  auto queue = compute::system::default_queue();
  std::string work, data;
  size_t n;
  double budget;
  while (std::cin >> work >> n >> data >> budget) {
    auto x = load<float>(data + ".f32", n, queue), y = load<float>(data + ".f32", n, queue);
    auto u = load<cl_uint>(data + ".u32", n, queue), v = load<cl_uint>(data + ".u32", n, queue);
    compute::threefry_engine<> engine(queue);
    float value = 0;
    size_t kept = 0;
    std::function<void()> run, reset = [] {};
    std::function<double()> answer = [&] { return value; };
    const auto inY = [&] { return (y.begin() + n / 3).read(queue); };
    const auto inV = [&] { return (v.begin() + n / 3).read(queue); };
    if (work == "elementwise") {
      run = [&] { compute::transform(x.begin(), x.end(), y.begin(), y.begin(), 2.0f * _1 + _2, queue); };
      answer = inY;
    } else if (work == "sum") {
      run = [&] { compute::reduce(x.begin(), x.end(), &value, queue); };
    } else if (work == "max") {
      run = [&] { compute::reduce(x.begin(), x.end(), &value, compute::max<float>(), queue); };
    } else if (work == "dot") {
      run = [&] { value = compute::inner_product(x.begin(), x.end(), y.begin(), 0.0f, queue); };
    } else if (work == "scan") {
      run = [&] { compute::inclusive_scan(u.begin(), u.end(), v.begin(), queue); };
      answer = inV;
    } else if (work == "filter") {
      run = [&] { kept = compute::copy_if(x.begin(), x.end(), y.begin(), _1 > 0.5f, queue) - y.begin(); };
      answer = [&] { return kept; };
    } else if (work == "sort") {
      reset = [&] { compute::copy(u.begin(), u.end(), v.begin(), queue); };
      run = [&] { compute::sort(v.begin(), v.end(), queue); };
      answer = inV;
    } else {
      run = [&] { engine.generate(v.begin(), v.end(), queue); };
    }
    const auto time = [&] {
      reset();
      queue.finish();
      const auto start = Clock::now();
      run();
      queue.finish();
      return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    };
    double best = time(), spent = 0;
    const double first = answer();
    while (spent < budget) {
      const double ms = time();
      best = std::min(best, ms);
      spent += ms;
    }
    std::cout << std::setprecision(17) << best << ' ' << first << std::endl;
  }
}
