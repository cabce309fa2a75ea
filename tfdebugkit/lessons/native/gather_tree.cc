// GatherTree, in the form that TensorFlow 1.5 to 1.15 wrote: the op's definition and a CPU kernel.
// Build it as a library to load, or compile it into your program.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/shape_inference.h"

namespace {

namespace tf = tensorflow;

absl::Status BeamsAreShapedLikeTheIds(tf::shape_inference::InferenceContext* context) {
  tf::shape_inference::ShapeHandle shape;
  TF_RETURN_IF_ERROR(context->WithRank(context->input(0), 3, &shape));
  TF_RETURN_IF_ERROR(context->Merge(shape, context->input(1), &shape));
  context->set_output(0, shape);
  return absl::OkStatus();
}

class GatherTreeKernel : public tf::OpKernel {
 public:
  using tf::OpKernel::OpKernel;

  void Compute(tf::OpKernelContext* context) override {
    const tf::Tensor& ids = context->input(0);
    const tf::Tensor& parents = context->input(1);
    const tf::Tensor& lengths = context->input(2);
    const tf::Tensor& end_token = context->input(3);
    OP_REQUIRES(context, ids.dims() == 3 && parents.shape() == ids.shape(),
                absl::InvalidArgumentError("step_ids and parent_ids must both be [time, batch, beam]"));
    OP_REQUIRES(context, lengths.dims() == 1 && lengths.dim_size(0) == ids.dim_size(1),
                absl::InvalidArgumentError("max_sequence_lengths must hold one length per batch entry"));
    OP_REQUIRES(context, end_token.dims() == 0, absl::InvalidArgumentError("end_token must be a scalar"));

    tf::Tensor* beams = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, ids.shape(), &beams));
    const int32_t end = end_token.scalar<int32_t>()();
    OP_REQUIRES_OK(context, FollowParents(ids, parents, lengths, end, beams));
    PadAfterTheEnd(end, beams);
  }

 private:
  // All beams step back together, so that memory is read one row of [batch, beam] at a time.
  static absl::Status FollowParents(const tf::Tensor& ids, const tf::Tensor& parents,
                                    const tf::Tensor& lengths, int32_t end, tf::Tensor* beams) {
    const int64_t steps = ids.dim_size(0), batch = ids.dim_size(1), width = ids.dim_size(2);
    const int32_t* id = ids.flat<int32_t>().data();
    const int32_t* parent = parents.flat<int32_t>().data();
    const int32_t* length = lengths.flat<int32_t>().data();
    int32_t* out = beams->flat<int32_t>().data();

    // The slot that each final beam occupied at the step in hand.
    std::vector<int32_t> slots(batch * width);
    for (int64_t entry = 0; entry < batch; ++entry) {
      std::iota(slots.begin() + entry * width, slots.begin() + (entry + 1) * width, 0);
    }
    for (int64_t step = steps - 1; step >= 0; --step) {
      for (int64_t entry = 0; entry < batch; ++entry) {
        const int64_t row = (step * batch + entry) * width;
        if (step >= length[entry]) {
          std::fill_n(out + row, width, end);
          continue;
        }
        for (int64_t beam = 0; beam < width; ++beam) {
          int32_t& slot = slots[entry * width + beam];
          if (slot < 0 || slot >= width) {
            return absl::InvalidArgumentError(absl::StrCat("parent id ", slot, " at step ", step + 1,
                                                           " of batch entry ", entry,
                                                           " is outside the beam of width ", width));
          }
          out[row + beam] = id[row + slot];
          slot = parent[row + slot];
        }
      }
    }
    return absl::OkStatus();
  }

  static void PadAfterTheEnd(int32_t end, tf::Tensor* beams) {
    const int64_t row = beams->dim_size(1) * beams->dim_size(2), size = beams->NumElements();
    int32_t* out = beams->flat<int32_t>().data();
    for (int64_t cell = row; cell < size; ++cell) {
      out[cell] = out[cell - row] == end ? end : out[cell];
    }
  }
};

}  // namespace

REGISTER_OP("GatherTree")
    .Input("step_ids: T")
    .Input("parent_ids: T")
    .Input("max_sequence_lengths: int32")
    .Input("end_token: T")
    .Output("beams: T")
    .Attr("T: {int32}")
    .SetShapeFn(BeamsAreShapedLikeTheIds);

REGISTER_KERNEL_BUILDER(Name("GatherTree").Device(tf::DEVICE_CPU), GatherTreeKernel);
