# A server that allows each client half of the engine's default rate.
version: 1
engine: "5.7"
limits: {client_rate: 50000}
