// Package conformance holds only tests. They play the scenarios in testdata through the Heat API of a whole
// server, and compare what it answers with what Heat answered. testdata/README.md gives their format.
package conformance
