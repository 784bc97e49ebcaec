"""Networks as text: our JSON, weight matrices, and lists of edges or terms."""
