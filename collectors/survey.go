package collectors

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"diag/collectors/internal/textfile"
	"diag/collectors/internal/yarn"
	"diag/job"
)

// maxListedFiles is how many files that were not used are named one by one.
const maxListedFiles = 20

const nestedArchive = "an archive inside a folder or another archive is not opened; unpack it, or give it alone"

// survey is a folder's files by kind.
type survey struct {
	folder fs.FS
	files  map[fileKind][]string
	// apps are the applications of which the folder has the ResourceManager's reply, by id.
	apps map[string]*job.Job
	// unused says of each file that gave no evidence why.
	unused []string
}

func surveyFolder(folder fs.FS) (*survey, error) {
	s := &survey{folder: folder, files: map[fileKind][]string{}, apps: map[string]*job.Job{}}
	entries := 0
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case entries > textfile.MaxFiles:
			return textfile.ErrTooManyFiles
		case err != nil:
			s.skip(err)
		case !entry.IsDir() && !isMetadata(name):
			s.skip(s.add(name))
		}
		return nil
	})
	return s, err
}

// isMetadata reports whether a file is one that macOS or Hadoop's local file system keeps beside the user's.
func isMetadata(name string) bool {
	base := path.Base(name)
	isChecksum := strings.HasPrefix(base, ".") && strings.HasSuffix(base, ".crc")
	return base == "__MACOSX" || base == ".DS_Store" || strings.HasPrefix(base, "._") || isChecksum
}

// launchFiles are in every container's folder, and show nothing of how it ran.
var launchFiles = []string{"launch_container.sh", "directory.info", "prelaunch.out"}

func (s *survey) add(name string) error {
	info, err := fs.Stat(s.folder, name) // through links
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", name)
	}

	inContainer := containerName.MatchString(name)
	return use(s.folder, name, func(kind fileKind, in io.Reader) error {
		switch {
		case strings.HasPrefix(path.Base(name), "appstatus_"): // a rolling event log's, which is always empty
		case inContainer && (kind == emptyFile || slices.Contains(launchFiles, path.Base(name))):
		case kind == emptyFile:
			s.unused = append(s.unused, name+" is empty")
		case kind == appFile:
			app, err := yarn.ReadApp(in)
			if err != nil {
				return err
			}
			if s.apps[app.ID] = app.Job(); !app.Ended() {
				s.apps[app.ID].State = ""
			}
		case kind == binaryFile:
			s.notUnderstood(name)
		case kind == archiveFile:
			s.unused = append(s.unused, name+": "+nestedArchive)
		case kind == bundleFile:
			s.unused = append(s.unused, name+" is a bundle; give it alone")
		default:
			s.files[kind] = append(s.files[kind], name)
		}
		return nil
	})
}

// skip lists the file of an error, if there is one.
func (s *survey) skip(err error) {
	if err != nil {
		s.unused = append(s.unused, err.Error())
	}
}

func (s *survey) notUnderstood(name string) { s.unused = append(s.unused, name+" is not understood") }

// unusedFiles is empty when every file was used.
func (s *survey) unusedFiles() string {
	listed := strings.Join(s.unused[:min(len(s.unused), maxListedFiles)], "; ")
	if more := len(s.unused) - maxListedFiles; more > 0 {
		listed += fmt.Sprintf("; and %d more", more)
	}
	return listed
}

func (s *survey) noteUnused(j *job.Job) {
	if len(s.unused) > 0 {
		j.Note(job.SourceFolder, job.SourcePartial, s.unusedFiles())
	}
}
