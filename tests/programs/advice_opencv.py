"""OpenCV has no kernel for a median of size 15, and runs its CPU code without a word."""

import cv2
import numpy

image = cv2.UMat(numpy.random.default_rng(1).integers(0, 255, (768, 1024), numpy.uint8))
for _ in range(6):
    image = cv2.add(image, image)
    image = cv2.medianBlur(image, 15)  # @fallback
print(image.get().sum())
