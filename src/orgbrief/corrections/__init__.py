"""Corrections: small dated pages that say what no longer holds, and come before what they correct."""
