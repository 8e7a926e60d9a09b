"""Programs from Debian that tests and benchmarks run on real drivers."""

CLPEAK = "clpeak --kernel-latency".split()
CLFFT = "clFFT-client -a -x 256 -y 256 -p 10".split()
FFMPEG = """ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o
    -f lavfi -i testsrc=s=320x240 -frames:v 20 -vf
    format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,hwdownload,format=yuv420p
    -f framemd5 -""".split()
