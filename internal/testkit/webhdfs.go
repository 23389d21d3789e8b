package testkit

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// HDFS serves files through WebHDFS, and remembers which were opened.
type HDFS struct {
	Files fs.FS

	mu     sync.Mutex
	opened []string
}

// Opened returns the names of the files that were opened since the last call.
func (h *HDFS) Opened() []string {
	h.mu.Lock()
	defer h.mu.Unlock()

	opened := h.opened
	h.opened = nil
	return opened
}

func (h *HDFS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/webhdfs/v1/")
	if r.FormValue("op") == "LISTSTATUS" {
		h.list(w, name)
		return
	}

	data, err := fs.ReadFile(h.Files, name)
	if err != nil {
		notInHDFS(w)
		return
	}

	h.mu.Lock()
	h.opened = append(h.opened, name)
	h.mu.Unlock()
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	_, _ = w.Write(data[min(offset, len(data)):])
}

func (h *HDFS) list(w http.ResponseWriter, dir string) {
	entries, err := fs.ReadDir(h.Files, dir)
	if info, statErr := fs.Stat(h.Files, dir); statErr == nil && !info.IsDir() { // a file lists itself
		entries, err = []fs.DirEntry{fs.FileInfoToDirEntry(info)}, nil
	}
	if err != nil {
		notInHDFS(w)
		return
	}

	statuses := []map[string]any{}
	for _, entry := range entries {
		info, kind := Must(entry.Info()), "FILE"
		if entry.IsDir() {
			kind = "DIRECTORY"
		}
		statuses = append(statuses, map[string]any{
			"pathSuffix": entry.Name(), "type": kind, "length": info.Size(),
			"modificationTime": max(info.ModTime().UnixMilli(), 0),
		})
	}
	fmt.Fprintf(w, `{"FileStatuses":{"FileStatus":%s}}`, Must(json.Marshal(statuses)))
}

func notInHDFS(w http.ResponseWriter) {
	w.WriteHeader(http.StatusNotFound)
	fmt.Fprint(w, `{"RemoteException":{"exception":"FileNotFoundException","message":"File does not exist"}}`)
}
