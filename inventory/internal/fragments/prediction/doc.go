// Package prediction holds the operations on items, and what a client needs to run
// them ahead of the server: a journal of predictions, and a mirror of the server's state.
package prediction
