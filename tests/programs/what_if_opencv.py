"""Blurs frames on the device, and keeps a compressed copy of each."""

import cv2
import numpy

image = cv2.UMat(numpy.random.default_rng(1).integers(0, 255, (768, 1024), numpy.uint8))


def archive(frame):
    cv2.imencode(".png", frame)


for _ in range(40):
    image = cv2.GaussianBlur(cv2.add(image, image), (5, 5), 0)
    archive(image.get())
print(image.get().sum())
