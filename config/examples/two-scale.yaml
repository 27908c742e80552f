# How much of the fast variables' coupling term the slow ones determine, in Wilks's two-scale Lorenz-96.
system: two_scale
forcings: [20]
parameters: {J: 32, h: 1, b: 10, c: 10}
simulation: {sites: 8}
target: given
