package main

import (
	"os"
	"testing"
)

func TestReferenceIsCurrent(t *testing.T) {
	want, err := page()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(target); err != nil || string(got) != want {
		t.Errorf("docs/resources.md does not match the schemas (%v); run: go generate ./docs/generate", err)
	}
}
