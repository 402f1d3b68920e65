//! Pages and search for text too large for one reply.
