package static

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAssetsAreCompressedAndCachedForGood(t *testing.T) {
	get := func(path, encodings string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("Accept-Encoding", encodings)
		Handler().ServeHTTP(answer, request)
		return answer
	}
	for path, kind := range map[string]string{Script: "text/javascript", Style: "text/css", Icon: "image/svg+xml"} {
		zipped := get(path, "gzip, br")
		reader, err := gzip.NewReader(zipped.Body)
		if err != nil {
			t.Fatal(err)
		}
		content, _ := io.ReadAll(reader)
		header := zipped.Header()
		if string(content) != get(path, "").Body.String() || !strings.HasPrefix(header.Get("Content-Type"), kind) || !strings.Contains(header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s came with %v and %d bytes", path, header, len(content))
		}
	}
	for _, path := range []string{Prefix, Prefix + "../static.go", Prefix + "missing.js"} {
		if status := get(path, "").Code; status != http.StatusNotFound {
			t.Errorf("%s answers %d", path, status)
		}
	}
}
