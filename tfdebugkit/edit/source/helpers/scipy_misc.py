class scipy_misc:
    """The image functions of SciPy 1.2. They stretch all but bytes, so that the values span 0 to 255."""

    FILTERS = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}

    @staticmethod
    def toimage(arr, high=255, low=0, cmin=None, cmax=None, *, mode=None, channel_axis=None):
        import numpy as np
        from PIL import Image

        data = np.asarray(arr)
        if mode == "F":
            return Image.fromarray(data.astype("float32"))
        if data.dtype != np.uint8:
            data = data if data.dtype.kind == "f" else data.astype("float64")
            cmin, cmax = data.min() if cmin is None else cmin, data.max() if cmax is None else cmax
            scaled = (data - cmin) * (float(high - low) / float(cmax - cmin or 1)) + low
            data = (scaled.clip(low, high) + 0.5).astype("uint8")
        if data.ndim == 3 and channel_axis is None:
            channel_axis = data.shape.index(3 if 3 in data.shape else 4)
        if data.ndim == 3:
            data = np.moveaxis(data, channel_axis, 2)
        mode = mode or ("L" if data.ndim == 2 else "RGB" if data.shape[2] == 3 else "RGBA")
        if mode in ("1", "I", "P"):
            raise ValueError(f"the mode {mode} of scipy.misc.toimage was not ported")
        return Image.frombytes(mode, data.shape[1::-1], data.tobytes())

    @staticmethod
    def fromimage(im, flatten=False, mode=None):
        import numpy as np

        if mode is None and im.mode == "P":
            mode = "RGBA" if "transparency" in im.info else "RGB"
        im = im.convert(mode) if mode else im
        return np.array(im.convert("F") if flatten else im.convert("L") if im.mode == "1" else im)

    @classmethod
    def imread(cls, name, flatten=False, mode=None):
        from PIL import Image

        with Image.open(name) as im:
            return cls.fromimage(im, flatten, mode)

    @classmethod
    def imsave(cls, name, arr, format=None):
        cls.toimage(arr, channel_axis=2).save(name, format)

    @classmethod
    def imresize(cls, arr, size, interp="bilinear", mode=None):
        import numbers

        im = cls.toimage(arr, mode=mode)
        if isinstance(size, numbers.Real):
            factor = size / 100 if isinstance(size, numbers.Integral) else size
            size = int(im.height * factor), int(im.width * factor)
        return cls.fromimage(im.resize((int(size[1]), int(size[0])), cls.FILTERS[interp]))

    @classmethod
    def imrotate(cls, arr, angle, interp="bilinear"):
        return cls.fromimage(cls.toimage(arr).rotate(angle, cls.FILTERS[interp]))
