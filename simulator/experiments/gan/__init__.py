"""The experiment of the GAN tab."""
