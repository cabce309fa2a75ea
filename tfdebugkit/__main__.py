"""The command's first steps."""

import atexit
import gc
import sys


def main() -> None:
    # Imports and large graphs make many small objects, and none of them is garbage.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # Nor is there any point in going through them on the way out.
    # The reader of HDF5 takes as long to start as the rest of the kit, so they start side by side.
    if any(word.endswith((".h5", ".hdf5", ".keras")) for word in sys.argv[1:]):
        from tfdebugkit.formats.keras.hdf5.process import CHILD

        CHILD.warm_up()
    from tfdebugkit import cli

    cli.main()


if __name__ == "__main__":
    main()
