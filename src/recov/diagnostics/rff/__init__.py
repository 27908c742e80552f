"""The residual check by random Fourier features (§IV.3, Appendix B)."""
