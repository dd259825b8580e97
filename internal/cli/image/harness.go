package image

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/harnesses"
)

// harness is the npm package of one harness for one architecture.
type harness struct {
	pkg, version string
	integrity    string
	programs     []string
}

// errIncomplete marks a package that has other programs than its harness's descriptor names.
var errIncomplete = errors.New("the package lacks a program that Turnstead needs")

// harnessArgs gives a Dockerfile the harnesses' commands.
func harnessArgs() map[string]*string {
	return map[string]*string{"HARNESSES": new(strings.Join(harnesses.Names(), " "))}
}

func (h harness) archiveName() string { return path.Base(h.pkg) + "-" + h.version + ".tgz" }

// extract copies the programs from the package's archive to a directory of another.
func (h harness) extract(archive io.Reader, to *tar.Writer, dir string) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	missing := slices.Clone(h.programs)
	for from := tar.NewReader(unzipped); len(missing) > 0; {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%w (%s); choose a version nearer to the pinned one", errIncomplete, strings.Join(missing, ", "))
		} else if err != nil {
			return err
		}
		i := slices.Index(missing, path.Base(header.Name))
		if i < 0 || header.Typeflag != tar.TypeReg {
			continue
		}
		if err := to.WriteHeader(programHeader(path.Join(dir, missing[i]), header.Size)); err != nil {
			return err
		}
		if _, err := io.Copy(to, from); err != nil {
			return err
		}
		missing = slices.Delete(missing, i, i+1)
	}
	return nil
}
