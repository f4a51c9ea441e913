//! A hecs world that is copied, saved and loaded exactly.
