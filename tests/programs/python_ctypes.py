"""Makes a buffer with the standard library alone, for interpreters that have no PyOpenCL."""

from ctypes import CDLL, byref, c_size_t, c_ulong, c_void_p

opencl = CDLL("libOpenCL.so.1")
opencl.clCreateContext.restype = opencl.clCreateBuffer.restype = c_void_p
platform, device = c_void_p(), c_void_p()
assert opencl.clGetPlatformIDs(1, byref(platform), None) == 0
assert opencl.clGetDeviceIDs(platform, c_ulong(0xFFFFFFFF), 1, byref(device), None) == 0
context = c_void_p(opencl.clCreateContext(None, 1, byref(device), None, None, None))
assert opencl.clCreateBuffer(context, c_ulong(1), c_size_t(64), None, None)
