// Package hardening tests that no one gets in, sees a secret, or costs the server more than a refusal.
package hardening
