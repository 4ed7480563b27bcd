package larksim

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

const maxDownload = 100 << 20

// uploads are the bot's files and images, by key.
type uploads map[string]File

// fileAPI serves uploads and downloads.
type fileAPI struct {
	world   *world
	archive *archive
	uploads uploads
}

// fileKind holds all that differs between images and files.
type fileKind struct {
	body     chat.BodyType // also the form's field, and the type to download with
	prefix   string        // of its keys
	keyField string
	maxSize  int
}

func (f File) kind() fileKind {
	if f.Image {
		return fileKind{body: chat.BodyImage, prefix: "img", keyField: "image_key", maxSize: 10 << 20}
	}
	return fileKind{body: chat.BodyFile, prefix: "file", keyField: "file_key", maxSize: 30 << 20}
}

// reference is how a message names the file.
func (f File) reference() object {
	o := object{f.kind().keyField: f.Key}
	if !f.Image {
		o["file_name"] = f.Name
	}
	return o
}

func (api *fileAPI) uploadImage(r request) response { return api.upload(r, File{Image: true}) }
func (api *fileAPI) uploadFile(r request) response  { return api.upload(r, File{}) }

func (api *fileAPI) upload(r request, file File) response {
	kind := file.kind()
	r.http.Body = io.NopCloser(bytes.NewReader(r.body))
	if err := r.http.ParseMultipartForm(int64(len(r.body))); err != nil {
		return refuse(codeBadUpload, "Invalid request param.")
	}
	part, _, err := r.http.FormFile(string(kind.body))
	if err == nil {
		file.Data, err = io.ReadAll(part)
	}
	file.Name = r.http.FormValue("file_name")
	lacksType := r.http.FormValue(string(kind.body)+"_type") == ""
	lacksName := !file.Image && file.Name == ""
	switch {
	case err != nil, lacksType, lacksName:
		return refuse(codeBadUpload, "Invalid request param.")
	case len(file.Data) == 0:
		return refuse(codeUploadEmpty, "File's size can't be 0.")
	case len(file.Data) > kind.maxSize:
		return refuse(codeUploadTooBig, "The file size exceed the max value.")
	case file.Image && !strings.HasPrefix(http.DetectContentType(file.Data), "image/"):
		return refuse(codeNotAnImage, "Can't recognize the image format.")
	}
	file.Key = api.world.newID(kind.prefix)
	api.uploads[file.Key] = file
	return success(object{kind.keyField: file.Key})
}

func (api *fileAPI) download(r request) response {
	m := api.archive.messages[r.messageID()]
	if m == nil || m.Body.Type == chat.BodyCard {
		return refuse(codeNoDownloads, "Unsupported message type.")
	}
	for _, file := range m.Files {
		isRequested := file.Key == r.http.PathValue("key") && string(file.kind().body) == r.query("type")
		if m.Recalled || !isRequested {
			continue
		}
		if len(file.Data) > maxDownload {
			return refuse(codeDownloadTooBig, "Downloaded file size exceeds limit.")
		}
		return response{file: &file}
	}
	return refuse(codeNoSuchFile, "File not in message.")
}
