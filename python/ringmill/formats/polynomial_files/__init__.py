"""The files of polynomials that `ringmill multiply` and `ringmill ntt` read and write."""
