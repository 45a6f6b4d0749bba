//! Turns a 3D scene into a seamless image of any size, on any machine, in bounded memory.
