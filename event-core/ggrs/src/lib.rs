//! A game under ggrs.
