package builtin

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"path"
	"slices"
	"strings"
	"unicode"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// MultipartMime is OS::Heat::MultipartMime.
var MultipartMime = resource.Type{
	Name: "OS::Heat::MultipartMime",
	Doc:  "Joins several configs into one MIME message, which cloud-init takes as a server's user_data.",
	Properties: schema.Properties{
		"group": configGroup,
		"parts": {Kind: schema.List, Default: []any{}, Doc: "The parts, in order.", Items: &schema.Property{Kind: schema.Map, Fields: schema.Properties{
			"config":   {Kind: schema.String, Required: true, Doc: "The part's text, or get_resource of a config."},
			"filename": {Kind: schema.String, Doc: "The part's file name."},
			"subtype":  {Kind: schema.String, Doc: "What follows text/ in the part's content type. Without it, the file name less its extension, or plain."},
			"type": {
				Kind: schema.String, Default: "text", Allowed: []any{"text", "multipart"},
				Doc: "With multipart, the config is itself a MIME message, and its parts are added.",
			},
		}}},
	},
	Attributes: schema.Attributes{"config": "The message."},
	Create:     assemble,
}

type part struct {
	Config   string `json:"config"`
	Filename string `json:"filename"`
	Subtype  string `json:"subtype"`
	Type     string `json:"type"`
}

func assemble(_ context.Context, in *resource.Instance) error {
	var properties struct {
		Parts []part `json:"parts"`
	}
	if err := in.Properties.Decode(&properties); err != nil {
		return err
	}
	sources := []any{in.Properties}
	var parts []part
	for i, p := range properties.Parts {
		text, err := ConfigText(in.Host.Find, p.Config)
		if err != nil {
			return err
		}
		sources = append(sources, text)
		p.Config, _ = hot.Reveal(text).(string)
		if p.Type != "multipart" {
			parts = append(parts, p)
			continue
		}
		inner, err := splitMessage(p.Config)
		if err != nil {
			return schema.Bad(fmt.Sprintf("parts.%d.config", i), "is not a well-formed multipart message")
		}
		parts = append(parts, inner...)
	}
	in.Attributes = hot.NewMap("config", secretIf(joinMessage(parts, "==="+in.Token+"=="), sources...))
	return nil
}

// joinMessage ends lines with a bare line feed, as Heat does and as the scripts inside expect.
func joinMessage(parts []part, boundary string) string {
	var message strings.Builder
	fmt.Fprintf(&message, "Content-Type: multipart/mixed; boundary=%q\nMIME-Version: 1.0\n", boundary)
	for _, p := range parts {
		charset, encoding, body := "us-ascii", "7bit", p.Config
		if strings.ContainsFunc(body, func(r rune) bool { return r > unicode.MaxASCII }) {
			charset, encoding, body = "utf-8", "base64", base64Lines(body)
		}
		subtype := cmp.Or(p.Subtype, strings.TrimSuffix(p.Filename, path.Ext(p.Filename)))
		mediaType := cmp.Or(mime.FormatMediaType("text/"+subtype, nil), "text/plain")
		fmt.Fprintf(&message, "\n--%s\nContent-Type: %s; charset=%q\nMIME-Version: 1.0\nContent-Transfer-Encoding: %s\n",
			boundary, mediaType, charset, encoding)
		if p.Filename != "" {
			fmt.Fprintf(&message, "Content-Disposition: %s\n", mime.FormatMediaType("attachment", map[string]string{"filename": p.Filename}))
		}
		message.WriteString("\n" + body)
	}
	fmt.Fprintf(&message, "\n--%s--\n", boundary)
	return message.String()
}

func base64Lines(text string) string {
	const bytesPerLine = 57
	var lines []byte
	for chunk := range slices.Chunk([]byte(text), bytesPerLine) {
		lines = append(base64.StdEncoding.AppendEncode(lines, chunk), '\n')
	}
	return string(lines)
}

// splitMessage gives the parts of a multipart message. As in Heat, any other text has none.
func splitMessage(text string) ([]part, error) {
	boundary, body := multipartBody(text)
	if boundary == "" {
		return nil, nil
	}
	var parts []part
	for reader := multipart.NewReader(body, boundary); ; {
		next, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		} else if err != nil {
			return nil, err
		}
		var content io.Reader = next
		if strings.EqualFold(next.Header.Get("Content-Transfer-Encoding"), "base64") {
			content = base64.NewDecoder(base64.StdEncoding, next)
		}
		config, err := io.ReadAll(content)
		if err != nil {
			return nil, err
		}
		mediaType, _, _ := mime.ParseMediaType(next.Header.Get("Content-Type"))
		_, subtype, _ := strings.Cut(mediaType, "/")
		parts = append(parts, part{Config: string(config), Filename: next.FileName(), Subtype: cmp.Or(subtype, "plain")})
	}
}

func multipartBody(text string) (boundary string, body io.Reader) {
	message, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil {
		return "", nil
	}
	_, parameters, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	return parameters["boundary"], message.Body
}
