package demo

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// visit stands in for an example's users. It sends one request at a time, and logs a tally every ten seconds.
func visit(url string, rate float64) error {
	if !(rate >= 0.001 && rate <= 1000) {
		return errors.New("--rate must be from 0.001 to 1000")
	}
	client := &http.Client{Timeout: time.Minute}
	answered, failed := 0, 0
	for next, report := time.Tick(time.Duration(float64(time.Second)/rate)), time.Tick(10*time.Second); ; {
		select {
		case <-next:
			if succeeds(client, url) {
				answered++
			} else {
				failed++
			}
		case <-report:
			slog.Info("visits", "answered", answered, "failed", failed)
			answered, failed = 0, 0
		}
	}
}

func succeeds(client *http.Client, url string) bool {
	response, err := client.Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && response.StatusCode < http.StatusBadRequest
}
