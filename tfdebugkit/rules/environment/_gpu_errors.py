"""The errors of a GPU that is not set up as TensorFlow needs it."""

import re

from tfdebugkit.rules.environment._cures import cure
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer, causes

WITH_CUDA = 'from TensorFlow 2.14 on, on Linux or WSL2, run: python -m pip install "tensorflow[and-cuda]"'
LIBRARY_PATH = "if they are installed, add the folders site-packages/nvidia/*/lib to LD_LIBRARY_PATH"
GROWTH = "start Python with TF_FORCE_GPU_ALLOW_GROWTH=true, and end other programs that nvidia-smi lists"
CUDA_LIBRARY = (
    r"(?:lib)?cu(?:dart|blas|blasLt|dnn|fft|rand|solver|sparse|pti|da)[\w.]*\d(?:\.dll)?|nvcuda\.dll"
)
FOR_TENSORFLOW = r"tensorflow|dso_loader|gpu_device|stream_executor|xla"


def _missing_library(error: MatchedError) -> Problem | None:
    is_import = not re.search(r"dlopen|dynamic library|cuda drivers", error.sentence)
    around = error.before[-300:] + error.after if is_import else error.text[: error.end + 20_000]
    names = list(dict.fromkeys(re.findall(rf"(?:library '|Error: |find ')({CUDA_LIBRARY})", around)))
    if not names and not re.search("GPU libraries|cuda drivers", error.sentence):
        return None
    return error.problem(
        "TensorFlow does not find the CUDA libraries that it was built for"
        + ("" if is_import else ", and runs on the CPU"),
        f"not found: {', '.join(names[:6])}; the number in a name is the version that it needs"
        if names
        else "",
        "" if is_import else "on a machine with no NVIDIA GPU this is harmless",
        help=cure(WITH_CUDA, "before that, install exactly the CUDA and cuDNN of your TensorFlow's release"),
        severity="error" if is_import else "warning" if "GPU libraries" in error.text else "note",
    )


def _other_cudnn(error: MatchedError) -> Problem:
    versions = re.findall(r"(?:library|compiled with):? (\d[\d.]*\d)", error.sentence)
    loaded, built = [*versions, "?", "?"][:2]
    return error.problem(
        f"cuDNN {loaded} was loaded, and this TensorFlow was built with {built}",
        help=cure(f"install cuDNN {built}, or a later one of the same major version", WITH_CUDA),
    )


SYMPTOMS = [
    Symptom(
        _missing_library,
        [
            "Cannot dlopen some GPU libraries",
            "Could not <load dynamic|dlopen> library",
            "Could not find cuda drivers on your machine",
        ],
        "chatter",
        needs=FOR_TENSORFLOW,
    ),
    Symptom(
        _missing_library,
        ["ImportError: lib ... cannot open shared object file", "ImportError: Could not find"],
        needs=FOR_TENSORFLOW + "|libcu(blas|dnn)",
    ),
    Symptom(
        answer(
            "TensorFlow cannot load cuDNN, or a library that cuDNN needs",
            help=cure(
                "install the cuDNN of your TensorFlow's release, "
                "and put its folder on LD_LIBRARY_PATH or PATH",
                "on Windows, cuDNN 8 also needs zlibwapi.dll",
            ),
        ),
        [
            "Unable to load cuDNN DSO",
            "Could not load library <lib|>cudnn",
            "Could not locate zlibwapi.dll",
            "_pywrap_tensorflow<_internal|>.so: undefined symbol: cudnn",
        ],
        "specific",
    ),
    Symptom(
        answer(
            "the program takes the first GPU, and TensorFlow sees none",
            help=cure('to run without one too, loop: for gpu in tf.config.list_physical_devices("GPU"):'),
        ),
        ["IndexError: list index out of range"],
        needs=r"(physical_devices(\(\W?GPU\W?\))?|set_\w+\(gpus)\[0\][^\n]{0,200}\W{0,3}IndexError",
    ),
    Symptom(_other_cudnn, ["Loaded runtime CuDNN library"], "specific"),
    Symptom(
        answer(
            "the NVIDIA driver is too old for this TensorFlow's CUDA, or was updated without a restart",
            help=cure(
                "update the driver (CUDA 11 needs 450, and CUDA 12 needs 525), and restart the machine"
            ),
        ),
        [
            "CUDA driver version is insufficient for CUDA runtime version",
            "kernel version ... does not match DSO version",
        ],
        needs=FOR_TENSORFLOW + "|cudaGetDevice",
    ),
    Symptom(
        answer(
            "CUDA finds no GPU, so TensorFlow runs on the CPU",
            *causes("the machine has none", "CUDA_VISIBLE_DEVICES hides it", "the driver is not loaded"),
            help=cure("see whether nvidia-smi lists it; start a container with --gpus all"),
            severity="note",
        ),
        ["failed call to cuInit"],
        "chatter",
    ),
    Symptom(
        answer(
            "XLA does not find CUDA's compiler files, libdevice and ptxas",
            help=cure(
                WITH_CUDA,
                "or set XLA_FLAGS=--xla_gpu_cuda_data_dir=FOLDER, for the folder that holds nvvm/libdevice",
            ),
        ),
        ["libdevice not found at", "Can't find libdevice directory", "Failed to launch ptxas"],
    ),
    Symptom(
        answer(
            "this TensorFlow has no code for a GPU of this generation",
            help=cure(
                "a GPU that is newer than the release needs a later TensorFlow; a very old one, an earlier"
            ),
        ),
        [
            "no kernel image is available for execution on the device",
            "CUDA_ERROR_<INVALID_PTX|NO_BINARY_FOR_GPU|UNSUPPORTED_PTX_VERSION>",
            "The minimum required Cuda capability is",
        ],
        needs=FOR_TENSORFLOW,
    ),
    Symptom(
        answer(
            "cuDNN or cuBLAS did not start on the GPU",
            *causes(
                "the GPU's memory is taken, by another process or by TensorFlow's own reserve",
                "cuDNN is missing, or of another release than TensorFlow was built with",
            ),
            help=cure(GROWTH),
        ),
        [
            "Failed to get convolution algorithm",
            "<Could not|failed to> create <cudnn|cublas> handle",
            "DNN library <initialization failed|is not found>",
            "Blas <GEMM|SGEMM|xGEMM|xGEMV|GEMV> launch failed",
            "Fail to find the dnn implementation",
            "Attempting to perform BLAS operation using StreamExecutor without BLAS support",
        ],
        "aftermath",
    ),
    Symptom(
        answer(
            "TensorFlow logs this as it starts; it does no harm",
            help="to hide such lines, start Python with TF_CPP_MIN_LOG_LEVEL=3",
            severity="note",
        ),
        [
            "Unable to register <cuDNN|cuFFT|cuBLAS> factory",
            "TF-TRT Warning: <Could not find TensorRT|Cannot dlopen some TensorRT libraries>",
            "Your CPU supports instructions that this TensorFlow binary was not compiled to use",
        ],
        "chatter",
    ),
    Symptom(
        answer(
            "CUDA fails on this GPU",
            *causes(
                "CUDA or the driver is of another release than TensorFlow was built with",
                "the driver has hung, as it can after sleep or an update",
            ),
            help=cure("restart the machine; to go on without the GPU, set CUDA_VISIBLE_DEVICES=-1"),
        ),
        [
            "cudaGetDevice() failed. Status",
            "failed to get device attribute",
            "CUDA_ERROR_<LAUNCH_FAILED|ILLEGAL_ADDRESS|LAUNCH_TIMEOUT|MISALIGNED_ADDRESS>",
            "CUDNN_STATUS_<EXECUTION_FAILED|INTERNAL_ERROR|NOT_INITIALIZED>",
            "CUDA runtime implicit initialization on GPU",
            "cuDNN launch failure",
            "JIT compilation failed",
        ],
        "aftermath",
        needs=FOR_TENSORFLOW + r"|InternalError|UnknownError",
    ),
]
