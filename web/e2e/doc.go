// Package e2e tests the built hearth binary with real processes, real traffic and real kills.
//
//	go test ./web/e2e -run Crash -kills 1000 -seed 7 -timeout 1h
//	go test ./web/e2e -run Soak -soak 30m -timeout 1h
package e2e
