/* Keeps one tuple in every 20, and uses the count of the dropped ones to estimate each window's
 * SUM. The loop serves any shedder: only the line that creates it names one. */
#include <stdio.h>
#include <weir/weir.h>

int main(void)
{
    weir_query *sum = NULL;
    weir_shedder *shedder = NULL;
    weir_window *window = NULL;
    weir_method *method = NULL;
    weir_error error;
    bool failed = weir_query_create_sum(NULL, &sum, &error) ||
                  weir_shedder_create_blocks(NULL, &shedder, &error) ||
                  weir_window_create(sum, NULL, &window, &error) ||
                  weir_method_create_ratio(NULL, &method, &error);
    for (int second = 0; second < 20 && !failed; second++) {
        double bytes[1000], exact = 0;
        for (int i = 0; i < 1000; i++)
            exact += bytes[i] = 40 + (i * 613 + second * 101) % 1461;
        weir_kept kept = WEIR_KEPT_INIT;
        const weir_summary *summary;
        weir_answer answer = WEIR_ANSWER_INIT;
        failed = weir_shedder_offer(shedder, 0.05, bytes, 1, 1000, &kept, &error) ||
                 weir_window_add_kept(window, &kept, &error) ||
                 weir_shedder_close(shedder, &kept, &error) ||
                 weir_window_add_kept(window, &kept, &error) ||
                 weir_window_close(window, &summary, &error) ||
                 weir_method_update(method, summary, &error) ||
                 weir_method_answer(method, 0, 0.05, &answer, &error);
        printf("%.0f in [%.0f, %.0f]; exact %.0f\n", answer.estimate, answer.low, answer.high,
               exact);
    }
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    weir_method_destroy(method);
    weir_window_destroy(window);
    weir_shedder_destroy(shedder);
    weir_query_destroy(sum);
    return failed;
}
