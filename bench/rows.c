/* The peer in C: a recursive bitboard search that takes the free rows from the top.
 *
 * Input:  "solve" or "count"; the board's size, at most 64; the number of free rows; then for
 *         each free row its index and the mask of its open columns.
 * Output: the number of solutions (0 or 1 when solving), and the seconds that the search took.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

typedef uint64_t word;

/* A row's open columns, and the distance to the next free row: 0 for the last one. */
typedef struct {
    word open;
    int gap;
} Row;

/* In both searches `row` is not the last, and a call is made only where there is a square to try. */
static word count(const Row *row, word untried, word columns, word left, word right) {
    word total = 0;
    do {
        word queen = untried & -untried;
        word l = (left | queen) << row->gap, r = (right | queen) >> row->gap;
        word next = row[1].open & ~(columns | queen | l | r);
        if (next) total += row[1].gap ? count(row + 1, next, columns | queen, l, r) : 1;
    } while (untried &= untried - 1);
    return total;
}

static word solve(const Row *row, word untried, word columns, word left, word right) {
    do {
        word queen = untried & -untried;
        word l = (left | queen) << row->gap, r = (right | queen) >> row->gap;
        word next = row[1].open & ~(columns | queen | l | r);
        if (next && (!row[1].gap || solve(row + 1, next, columns | queen, l, r))) return 1;
    } while (untried &= untried - 1);
    return 0;
}

static word count_from(const Row *rows, word first) {
    return first ? count(rows, first, 0, 0, 0) : 0;
}

static int is_mirrored(const Row *rows, int free_rows, int n) {
    for (int i = 0; i < free_rows; i++)
        for (int column = 0; column < n; column++)
            if ((rows[i].open >> column ^ rows[i].open >> (n - 1 - column)) & 1) return 0;
    return 1;
}

static word search(const Row *rows, int free_rows, int n, int counting) {
    word first = rows->open;
    if (!free_rows) return 1;
    if (!first || free_rows == 1) return first != 0;
    if (!counting) return solve(rows, first, 0, 0, 0);
    if (!is_mirrored(rows, free_rows, n)) return count_from(rows, first);
    word half = ((word)1 << n / 2) - 1, middle = (word)(n % 2) << n / 2;
    return 2 * count_from(rows, first & half) + count_from(rows, first & middle);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(void) {
    Row rows[64] = {0};
    char mode[8];
    int n, free_rows, index, previous = 0;
    if (scanf("%7s %d %d", mode, &n, &free_rows) != 3 || n > 64 || free_rows > n) return 2;
    for (int i = 0; i < free_rows; i++, previous = index) {
        if (scanf("%d %" SCNu64, &index, &rows[i].open) != 2) return 2;
        if (i) rows[i - 1].gap = index - previous;
    }
    double start = now();
    word solutions = search(rows, free_rows, n, !strcmp(mode, "count"));
    printf("%" PRIu64 " %.9f\n", solutions, now() - start);
    return 0;
}
