// Package static serves the dashboard's scripts, styles and font. `npm run build` makes dist from src.
package static

import (
	"bytes"
	"compress/gzip"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// Prefix is the path under which Handler is mounted.
const Prefix = "/static/"

//go:embed dist
var dist embed.FS

// The addresses of the entry points. Each holds a hash of its content.
var (
	Script = address("app-*.js")
	Style  = address("app-*.css")
	Icon   = address("icon-*.svg")
)

func address(pattern string) string {
	names, _ := fs.Glob(dist, "dist/"+pattern) // the patterns above are well formed
	return Prefix + path.Base(names[0])
}

// Handler serves the assets. It compresses each once, when first asked for it.
func Handler() http.Handler {
	compressed := map[string]func() []byte{}
	names, _ := fs.Glob(dist, "dist/*")
	for _, name := range names {
		compressed[name] = sync.OnceValue(func() []byte { return compress(name) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := "dist/" + strings.TrimPrefix(r.URL.Path, Prefix)
		content, found := compressed[name]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Vary", "Accept-Encoding")
		if hashed := strings.Contains(name, "-"); hashed {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		if !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") || path.Ext(name) == ".woff2" {
			http.ServeFileFS(w, r, dist, name)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content()))
	})
}

// compress cannot fail: the file is embedded, and the writer is a buffer.
func compress(name string) []byte {
	var out bytes.Buffer
	content, _ := dist.ReadFile(name)
	w, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = w.Write(content)
	_ = w.Close()
	return out.Bytes()
}
