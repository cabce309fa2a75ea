// Load a frozen graph, feed it one row of int32 ids, and print one int32 output as a line of JSON.
// Usage: loader [--op-library FILE] GRAPH.pb INPUT OUTPUT ID...

#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "tensorflow/core/framework/graph.pb.h"
#include "tensorflow/core/platform/env.h"
#include "tensorflow/core/public/session.h"

namespace tf = tensorflow;

bool Succeeded(const char* step, const absl::Status& status) {
  if (!status.ok()) std::cerr << step << ": " << status.message() << "\n";
  return status.ok();
}

int Usage() {
  std::cerr << "Usage: loader [--op-library FILE] GRAPH.pb INPUT OUTPUT ID...\n";
  return 2;
}

int main(int argc, char** argv) {
  std::vector<std::string> args(argv + 1, argv + argc);
  if (args.size() >= 2 && args[0] == "--op-library") {
    // Opening the library runs its REGISTER_OP and REGISTER_KERNEL_BUILDER.
    void* handle = nullptr;
    if (!Succeeded("LoadDynamicLibrary", tf::Env::Default()->LoadDynamicLibrary(args[1].c_str(), &handle))) {
      return 1;
    }
    args.erase(args.begin(), args.begin() + 2);
  }
  if (args.size() < 4) return Usage();

  const int64_t count = args.size() - 3;
  tf::Tensor ids(tf::DT_INT32, tf::TensorShape({1, count}));
  for (int64_t i = 0; i < count; ++i) {
    if (!absl::SimpleAtoi(args[3 + i], &ids.flat<int32_t>()(i))) return Usage();
  }

  tf::GraphDef graph;
  if (!Succeeded("ReadBinaryProto", tf::ReadBinaryProto(tf::Env::Default(), args[0], &graph))) return 1;
  tf::Session* opened = nullptr;
  if (!Succeeded("NewSession", tf::NewSession(tf::SessionOptions(), &opened))) return 1;
  std::unique_ptr<tf::Session> session(opened);

  // A real program should stop if Create fails. This one carries on, to show the error that follows.
  Succeeded("Session::Create", session->Create(graph));
  std::vector<tf::Tensor> outputs;
  if (!Succeeded("Session::Run", session->Run({{args[1], ids}}, {args[2]}, {}, &outputs))) return 1;

  const tf::Tensor& output = outputs[0];
  if (output.dtype() != tf::DT_INT32) {
    std::cerr << args[2] << " is " << tf::DataTypeString(output.dtype()) << ", and only int32 is printed\n";
    return 2;
  }
  const auto values = absl::MakeConstSpan(output.flat<int32_t>().data(), output.NumElements());
  std::cout << "{\"shape\": [" << absl::StrJoin(output.shape().dim_sizes(), ", ") << "], \"values\": ["
            << absl::StrJoin(values, ", ") << "]}\n";
}
