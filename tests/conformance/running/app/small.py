"""One of two applications."""

from app import model

app = model
