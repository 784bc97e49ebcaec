"""The Learning experiment: the two-phase rule with its ρ⁺ and ρ⁻, and trying the result out."""
